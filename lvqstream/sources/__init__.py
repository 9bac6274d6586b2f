"""Where sound and speed come from: audio files, speed logs, manifests and live inputs."""
