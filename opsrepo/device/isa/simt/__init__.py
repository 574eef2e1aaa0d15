"""SIMT threads. They are plain C++, so only their start, and what they may not do, are instructions."""
