"""Results -> marks: plain geometry in the data's units, which the app's canvas and Plotly both draw."""
