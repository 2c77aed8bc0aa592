"""Is a bearing degrading, since when, and which part of it: from raw vibration."""
