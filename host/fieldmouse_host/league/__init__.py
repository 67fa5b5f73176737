"""Other people's software: SSL-Vision and its logs, FIRASim, TraveSim and VSSReferee."""
