"""Who is in a recording, among some people who agreed to be enrolled. A match is not evidence of identity."""
