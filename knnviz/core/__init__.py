"""Exact k-nearest neighbours on NumPy. Start at `knn`: measure, sort, take k, vote.

A table gets there through inputs -> encoding -> scaling -> a metric's space, which `engine` ties together. `model`,
`explanation`, `cross_validation` and `regions` are the public faces. `fast` gives the same answers for many queries.
"""
