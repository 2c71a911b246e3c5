"""Exact k-nearest neighbours on NumPy and SciPy. It knows no files, Plotly or Streamlit.

A row travels through: encoding -> scaling -> a metric's space -> search -> seats -> voting. `engine` ties those
together; `model`, `validation` and `regions` are the public faces.

The other files only add speed, and change no answer: `routes`, `estimates` and `repeats` spare the search most rows;
`tiles`, `spanning`, `proof` and `twins` share work between the pixels of the regions.
"""
