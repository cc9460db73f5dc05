"""Which cheatcodes a model's test may use, and what it is told about the rest."""

from difflib import get_close_matches

from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.text import shorten

VM_ADDRESS = 0x7109709ECFA91A80626FF3989D68F67F5B1DD12D


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ALLOWED = _words("""
    addr assume assumeNoRevert bound chainId coinbase computeCreate2Address computeCreateAddress createWallet deal
    deleteSnapshot deleteSnapshots deleteStateSnapshot deleteStateSnapshots difficulty expectCall expectCallMinGas
    expectCreate expectCreate2 expectEmit expectEmitAnonymous expectPartialRevert expectRevert fee getBlockNumber
    getBlockTimestamp getChainId getLabel getNonce getRecordedLogs label load pauseGasMetering prank prevrandao
    randomAddress randomBool randomBytes randomBytes4 randomBytes8 randomInt randomUint recordLogs resumeGasMetering
    revertTo revertToAndDelete revertToState revertToStateAndDelete roll sign signCompact signP256 snapshot
    snapshotState startPrank stopPrank toString txGasPrice warp
""")
MOCKS = _words("clearMockedCalls mockCall mockCallRevert mockCalls")
"""Allowed for anything but the target."""

# The allowlist decides for `vm`. These signatures, from forge 1.7 and 1.8, recognise a cheatcode in disguise.
_REACHING = _words("""
    broadcastRawTransaction(bytes) closeFile(string) copyFile(string,string) createDir(string,bool) createFork(string)
    createFork(string,bytes32) createFork(string,uint256) createSelectFork(string) createSelectFork(string,bytes32)
    createSelectFork(string,uint256) currentFilePath() deployCode(string) deployCode(string,bytes)
    deployCode(string,bytes,bytes32) deployCode(string,bytes,uint256) deployCode(string,bytes,uint256,bytes32)
    deployCode(string,bytes32) deployCode(string,uint256) deployCode(string,uint256,bytes32)
    deriveKey(string,string,uint32) deriveKey(string,string,uint32,string) deriveKey(string,uint32)
    deriveKey(string,uint32,string) dumpState(string) eip712HashStruct(string,string,bytes)
    eip712HashType(string,string) envAddress(string) envAddress(string,string) envBool(string) envBool(string,string)
    envBytes(string) envBytes(string,string) envBytes32(string) envBytes32(string,string) envExists(string)
    envInt(string) envInt(string,string) envOr(string,address) envOr(string,bool) envOr(string,bytes)
    envOr(string,bytes32) envOr(string,int256) envOr(string,string) envOr(string,string,address[])
    envOr(string,string,bool[]) envOr(string,string,bytes32[]) envOr(string,string,bytes[])
    envOr(string,string,int256[]) envOr(string,string,string[]) envOr(string,string,uint256[]) envOr(string,uint256)
    envString(string) envString(string,string) envUint(string) envUint(string,string)
    eth_getLogs(uint256,uint256,address,bytes32[]) exists(string) ffi(string[]) fsMetadata(string)
    getArtifactPathByCode(bytes) getArtifactPathByDeployedCode(bytes) getBroadcast(string,uint64,uint8)
    getBroadcasts(string,uint64) getBroadcasts(string,uint64,uint8) getChain(string) getChain(uint256) getCode(string)
    getDeployedCode(string) getDeployment(string) getDeployment(string,uint64) getDeployments(string,uint64)
    getRawBlockHeader(uint256) getWallets() isDir(string) isFile(string) loadAllocs(string) projectRoot() prompt(string)
    promptAddress(string) promptSecret(string) promptSecretUint(string) promptUint(string) readDir(string)
    readDir(string,uint64) readDir(string,uint64,bool) readFile(string) readFileBinary(string) readLine(string)
    readLink(string) rememberKeys(string,string,string,uint32) rememberKeys(string,string,uint32) removeDir(string,bool)
    removeFile(string) resolveEnv(string) rollFork(bytes32) rollFork(uint256) rollFork(uint256,bytes32)
    rollFork(uint256,uint256) rpc(string,string) rpc(string,string,string) rpcUrl(string) rpcUrlStructs() rpcUrls()
    selectFork(uint256) setEnv(string,string) sleep(uint256) snapshotGasLastCall(string)
    snapshotGasLastCall(string,string) snapshotValue(string,string,uint256) snapshotValue(string,uint256)
    startSnapshotGas(string) startSnapshotGas(string,string) stopSnapshotGas() stopSnapshotGas(string)
    stopSnapshotGas(string,string) transact(bytes32) transact(uint256,bytes32) tryFfi(string[]) writeFile(string,string)
    writeFileBinary(string,bytes) writeJson(string,string) writeJson(string,string,string) writeLine(string,string)
    writeToml(string,string) writeToml(string,string,string) executeTransaction(bytes) ffiBytes(string[])
    ffiString(string[]) ffiUint(string[]) getSelectors(string) rpcJson(string,string) rpcJson(string,string,string)
""")
_FAKING = _words("""
    cloneAccount(address,address) copyStorage(address,address) etch(address,bytes) mockCall(address,bytes,bytes)
    mockCall(address,bytes4,bytes) mockCall(address,uint256,bytes,bytes) mockCall(address,uint256,bytes4,bytes)
    mockCallRevert(address,bytes,bytes) mockCallRevert(address,bytes4,bytes) mockCallRevert(address,uint256,bytes,bytes)
    mockCallRevert(address,uint256,bytes4,bytes) mockCalls(address,bytes,bytes[])
    mockCalls(address,uint256,bytes,bytes[]) mockFunction(address,address,bytes) setArbitraryStorage(address)
    setArbitraryStorage(address,bool) skip(bool) skip(bool,string) store(address,bytes32,bytes32)
""")
_FORWARDING = _words("arm(address,bytes)")
"""The harness's receiver passes any call on to any address."""
REFUSED_SELECTORS = {selector_of(each): each.partition("(")[0] for each in _REACHING | _FAKING | _FORWARDING}
REFUSED_NAMES = frozenset(REFUSED_SELECTORS.values())

_FAKING_HELPERS = _words("deployCodeTo destroyAccount stdstore StdStorage stdStorage stdStorageSafe")
REFUSED_HELPERS = _FAKING_HELPERS | _words("""
    assertEqCall deployCode deriveRememberKey FuzzReceiver getChain readEIP1559ScriptArtifact readReceipt readReceipts
    readTx1559 readTx1559s Script ScriptBase setChain setUpActions stdJson stdToml
""")
"""The parts of forge-std and the harness that wrap a refused cheatcode, or forward any call."""

VM_NAMES = _words("hevm HEVM_ADDRESS StdConstants Vm vm VM_ADDRESS VmSafe vmSafe")
"""What the harness, forge-std and ds-test call the cheatcode contract."""


def is_allowed(name: str) -> bool:
    return name in _ALLOWED or name in MOCKS or name.startswith("assert")


def complaint(name: str, shown: str) -> str:
    """`shown` is the cheatcode or helper as the test spells it."""
    if name == "skip":
        return f"Remove {shown}: a skipped test checks nothing."
    if name in _FAKING_HELPERS or any(each.startswith(f"{name}(") for each in _FAKING):
        return f"Remove {shown}: it fakes the contract, so set up state through its functions, such as mint."
    if name in ("arm", "assertEqCall", "FuzzReceiver", "setUpActions"):
        return f"Remove {shown} and call the contract's functions by name."
    if name in REFUSED_NAMES | REFUSED_HELPERS:
        return f"Remove {shown}: a test may not reach files, the environment or the network."
    return f"Remove {shown}: of forge-std, use only assertions, bound, deal, hoax and makeAddr."


def no_such_cheatcode(name: str) -> str:
    """For one that is neither allowed nor known to be dangerous. Most are invented."""
    (nearest,) = get_close_matches(name, sorted(_ALLOWED), n=1, cutoff=0)
    return f"There is no cheatcode vm.{shorten(name, 40)} for tests. The nearest is vm.{nearest}."
