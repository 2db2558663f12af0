//! What the fuzz targets run. Each function panics if a promise is broken.
