"""Constants of the normal distribution."""

SDS_IN_90_PERCENT = 1.645  # on either side of the mean
SD_PER_MEDIAN = 1.4826  # of the errors' sizes
