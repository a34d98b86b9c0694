# The metrics are out of reach at first. Does the answer hold, and does it say what is missing?
- fault: {metrics: denied}
- expect: {cause: api.stripe.com, partial: true, gap: denied}
- expect: {screen: "[Partial]"}

- fault: {metrics: ok}
- sweep
- expect: {cause: api.stripe.com, partial: false}

- note: switched to the fallback provider
- wait
- keys: t
- expect: {screen: Timeline, report: switched to the fallback provider}
