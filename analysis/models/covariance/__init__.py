"""The pooled covariance of many resamples at once, and its inverse."""
