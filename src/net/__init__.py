"""Every socket: the address policy, connecting, bounded downloads and the browser's proxy."""
