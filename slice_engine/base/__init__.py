"""What every layer needs: errors, limits, settings, progress and worker processes."""
