// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

interface FuzzCodeSource {
    function getCode(string calldata artifact) external view returns (bytes memory);
}

/// Deploys a contract that another version of solc compiled.
library FuzzArtifacts {
    function cheatcodes() internal pure returns (FuzzCodeSource) {
        return FuzzCodeSource(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    }

    function deploy(bytes memory code, bytes memory arguments, uint256 value) internal returns (address deployed) {
        bytes memory creation = abi.encodePacked(code, arguments);
        assembly {
            deployed := create(value, add(creation, 32), mload(creation))
            if iszero(deployed) {
                returndatacopy(0, 0, returndatasize())
                revert(0, returndatasize())
            }
        }
    }
}
