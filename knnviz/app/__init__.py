"""The Streamlit app. Streamlit draws the navigation and the sidebar; the stage draws each page."""
