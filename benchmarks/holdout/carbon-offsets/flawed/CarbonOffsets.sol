// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Ownable} from "solady/auth/Ownable.sol";
import {ERC1155} from "solady/tokens/ERC1155.sol";

/// @title CarbonOffsets
/// @notice Tonnes of offset carbon, one ERC-1155 id for each vintage. The registry certifies tonnes and
/// holders retire them, which destroys them for good.
contract CarbonOffsets is ERC1155, Ownable {
    uint256 public constant MAX_CERTIFICATE = 1e30;

    /// @notice Tonnes of a vintage that are in circulation.
    mapping(uint256 => uint256) public totalSupply;
    /// @notice Every tonne ever certified, including those since retired.
    uint256 public totalCertified;
    /// @notice Retirements credited to each beneficiary.
    mapping(address => uint256) public retiredFor;
    bool public frozen;

    event Retired(address indexed beneficiary, uint256 indexed vintage, uint256 tonnes);

    error Frozen();
    error BadTonnage();

    modifier whenOpen() {
        if (frozen) revert Frozen();
        _;
    }

    constructor(address registry) {
        _initializeOwner(registry);
    }

    function uri(uint256) public pure override returns (string memory) {
        return "ipfs://offsets/{id}.json";
    }

    /// @notice Halts or resumes certification and retirement. Registry only.
    function freeze(bool halted) external onlyOwner {
        frozen = halted;
    }

    /// @notice Issues `tonnes` of `vintage` to `developer`. Registry only.
    function certify(address developer, uint256 vintage, uint256 tonnes) external onlyOwner whenOpen {
        if (tonnes == 0 || tonnes > MAX_CERTIFICATE) revert BadTonnage();
        totalSupply[vintage] += tonnes;
        totalCertified += tonnes;
        _mint(developer, vintage, tonnes, "");
    }

    /// @notice Destroys the caller's tonnes and credits the caller.
    function retire(uint256 vintage, uint256 tonnes) external whenOpen {
        _burn(msg.sender, vintage, tonnes);
        totalSupply[vintage] -= tonnes;
        retiredFor[msg.sender] += tonnes;
        emit Retired(msg.sender, vintage, tonnes);
    }

    /// @notice Destroys the caller's tonnes and credits `beneficiary`.
    function dedicate(address beneficiary, uint256 vintage, uint256 tonnes) external whenOpen {
        _burn(msg.sender, vintage, tonnes);
        retiredFor[beneficiary] += tonnes;
        emit Retired(beneficiary, vintage, tonnes);
    }
}
