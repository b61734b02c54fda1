// No test may reach the hosts of the programs' makers. A test of the download names a loopback mirror of its own.
process.env.LULL_DOWNLOAD_MIRROR = "off";
