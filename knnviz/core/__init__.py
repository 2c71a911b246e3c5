"""Exact k-nearest neighbours on NumPy and SciPy. It knows no files, Plotly or Streamlit.

A row travels through: encoding -> scaling -> a metric's space -> search -> voting. `engine` ties those together;
`model`, `validation` and `regions` are the public faces.
"""
