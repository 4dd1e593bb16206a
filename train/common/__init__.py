"""What every model shares: the network, the steps around it, and the training loop."""
