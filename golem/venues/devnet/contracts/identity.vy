# pragma version 0.4.3
# pragma evm-version cancun
# As much of an ERC-8004 identity registry as a Golem uses. Its tokens cannot be transferred.

event Transfer:
    sender: indexed(address)
    receiver: indexed(address)
    tokenId: indexed(uint256)

event Registered:
    agentId: indexed(uint256)
    agentURI: String[URI_BYTES]
    owner: indexed(address)

event URIUpdated:
    agentId: indexed(uint256)
    newURI: String[URI_BYTES]
    updatedBy: indexed(address)

URI_BYTES: constant(uint256) = 8192

balanceOf: public(HashMap[address, uint256])
registered: uint256
owners: HashMap[uint256, address]
uris: HashMap[uint256, String[URI_BYTES]]


@external
def register(agentURI: String[URI_BYTES]) -> uint256:
    agent: uint256 = self.registered
    self.registered = agent + 1
    self.owners[agent] = msg.sender
    self.balanceOf[msg.sender] += 1
    self.uris[agent] = agentURI
    log Transfer(sender=empty(address), receiver=msg.sender, tokenId=agent)
    log Registered(agentId=agent, agentURI=agentURI, owner=msg.sender)
    return agent


@external
def setAgentURI(agentId: uint256, newURI: String[URI_BYTES]):
    assert msg.sender == self._owner_of(agentId), "Not authorized"
    self.uris[agentId] = newURI
    log URIUpdated(agentId=agentId, newURI=newURI, updatedBy=msg.sender)


@external
@view
def ownerOf(agentId: uint256) -> address:
    return self._owner_of(agentId)


@external
@view
def tokenURI(agentId: uint256) -> String[URI_BYTES]:
    assert agentId < self.registered, "No such agent"
    return self.uris[agentId]


@external
@view
def getAgentWallet(agentId: uint256) -> address:
    return self.owners[agentId]


@internal
@view
def _owner_of(agentId: uint256) -> address:
    assert agentId < self.registered, "No such agent"
    return self.owners[agentId]
