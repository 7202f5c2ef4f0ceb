"""Looking through the catalog: the sidebar, the grid, the search box and the viewer page."""
