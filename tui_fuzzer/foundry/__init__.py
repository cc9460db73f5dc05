"""The user's Foundry project, and forge confined to a scratch copy of it."""
