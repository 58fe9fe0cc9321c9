"""What an owner can do, written once for every surface, and the local stack that it runs on."""
