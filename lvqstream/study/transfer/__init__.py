"""Moving a model to another car or microphone: the correction, its doubt, and its checks."""
