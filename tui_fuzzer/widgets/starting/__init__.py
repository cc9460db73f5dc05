"""What happens before a run: choosing a contract, and fetching what is missing."""
