# Redraws screenshot.svg. From the top of the repository:
#   sre-tui replay stripe-outage --script docs/images/screenshot.yaml --theme dark --format text
- wait
- expect: {screen: stripe}
- screenshot: docs/images/screenshot.svg
