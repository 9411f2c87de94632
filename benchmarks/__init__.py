"""Measurements of speed and memory. Each runs from the project's folder: python -m benchmarks.NAME"""
