"""Where sound and speed come from: audio files, speed logs and manifests."""
