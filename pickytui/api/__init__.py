"""The Python API. `import pickytui` gives its names."""
