"""Self-contained HTML reports and their pictures. They need no display and no OpenGL."""
