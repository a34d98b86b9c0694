# What to do about a finding that brings no advice of its own: by its kind, or else by its signal.
# With no command here, the check is the one that shows the evidence again.

kinds:
  deploy: &roll_back
    mitigation: {text: 'If this change is the cause, roll it back', risk: a rollback does not undo changes to data}
  rollout: *roll_back
  stuck_rollout: *roll_back
  flag: *roll_back
  change: *roll_back
  aws_change: *roll_back
  commit: *roll_back
  lifecycle: *roll_back
  long_job:
    mitigation:
      text: Stop that run, and see whether the others stop waiting
      risk: its work is left half done, and a rollback can hold its locks a while longer
  routine_change: &undo
    mitigation: {text: 'If this is the cause, undo the change or stop the job', risk: work that is half done may need repair}
  fitting_change: *undo
  clock_jump:
    mitigation: {text: "Set its host's clock right, and find what stepped it", risk: what it issued meanwhile stays wrongly dated}
  flood:
    mitigation: {text: Rate-limit or block that client at the edge, risk: many users can share one address or user agent}
  out_of_memory:
    mitigation: {text: 'Raise its memory limit, or roll back what made it need more', risk: a leak will reach the new limit too}
  cpu_limit:
    mitigation: {text: Raise its CPU limit or add replicas, risk: both take room on the nodes}
  image_pull:
    mitigation: {text: "Correct the image's name or its pull secret, or roll back", risk: a rollback replaces the running pods}
  crash_loop: &fix_the_start
    mitigation: {text: 'Correct what its last lines complain of, or roll back', risk: a rollback does not undo changes to data}
  start_failure: *fix_the_start
  unschedulable:
    mitigation: {text: 'Loosen the request or the constraint that no node meets, or add a node', risk: its pods are replaced}
  quota_exceeded: &raise_the_quota
    mitigation: {text: Raise the quota or free some of it, risk: other teams may count on the limit}
  quota_full: *raise_the_quota
  zero_replicas:
    mitigation: {text: Scale it up again, risk: somebody may have stopped it on purpose}
  node_failure: &drain
    mitigation: {text: 'Restore the node, or drain it so that its pods move', risk: the other nodes need room for them}
  node_daemon: *drain
  node_suspect: *drain
  unit_down:
    mitigation: {text: 'Find out why the unit stopped, then start it', risk: it stops again if what killed it is still there}

signals:
  errors:
    mitigation: {text: 'Roll back its last deploy or change of settings, or restart it if there was none',
      risk: a restart loses work in flight and the state that shows why}
  latency:
    mitigation: {text: 'Take load off it, or give it more capacity', risk: more replicas put more load on what it calls}
  saturation:
    mitigation: {text: 'Free what is used up, or raise its limit', risk: a leak will reach the new limit too}
  silence:
    mitigation: {text: 'Restart it if it is stopped or stuck', risk: a restart loses the state that shows why}
  config:
    mitigation: {text: Correct the setting or roll it back, risk: applying it may restart the component}

# For a callee that is not ours to restart.
outside:
  check: {text: See whether it answers from here, command: 'curl -sSv -m 10 -o /dev/null https://{host}:{port}/'}
  mitigation: {text: "Read the provider's status page, check the firewall on the way, and meanwhile turn off or reroute what needs it",
    risk: that feature is unavailable until it is turned on again}

went_quiet:
  explanation: This worker fell silent while everything else went on, so it is down or stuck, and its queue is not consumed
  check: {text: See whether it is running, command: 'systemctl status {unit}'}
  mitigation: {text: Restart it, command: 'sudo systemctl restart {unit}', risk: it will work off its backlog all at once}

went_down:
  check: &its_state {text: See its state and its last lines, command: 'systemctl status {unit}'}
  mitigation: {text: 'Find out why it stopped, then start it', command: 'sudo systemctl start {unit}',
    risk: it stops again if what killed it is still there}

cannot_start:
  check: *its_state
  mitigation: {text: 'Correct what its last error names, or roll back its last deploy or change of configuration, and start it',
    command: 'sudo systemctl restart {unit}', risk: a rollback does not undo changes to data}
