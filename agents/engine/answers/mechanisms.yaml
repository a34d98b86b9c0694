# Mechanisms that a question may suggest: how each is asked, and how evidence words it.
disk space:
  asked: 'disks?|storage|inodes?|space|filesystems?|enospc|volumes? (?:is )?full'
  said: 'no space|disk|inode|enospc|filesystem|volume'
memory:
  asked: '(?:max)?mem(?:ory)?|oom\w*|ram|heap|swap\w*'
  said: 'memory|\boom|heap'
CPU:
  asked: 'cpus?'
  said: 'cpu'
DNS:
  asked: 'dns|name resolution'
  said: '\bdns|no such host|nxdomain|resolv|unknownhost|name resolution'
TLS:
  asked: 'tls|ssl|certs?|certificates?'
  said: '\btls|\bssl|certificate|x509'
locks:
  asked: 'locks?|locked|locking|blocking (?:quer|sess|trans)\w+|contention'
  said: '\block|deadlock|blocked by'
a deadlock:
  asked: 'deadlock\w*'
  said: 'deadlock'
connection limits:
  asked: 'pools?|max_connections|(?:out of|too many|max|maxed out)(?: \S+)? conn\w*|conn\w* (?:limit|slot|exhaust|leak|max)\w*'
  said: 'pool|too many (?:connections|clients)|connection slots|max_connections'
file descriptors:
  asked: 'file descriptors?|fds?|open files|ulimits?|emfile|file handles'
  said: 'open files|descriptor|emfile'
credentials:
  asked: 'passwords?|credentials?|creds|auth|authentication|permissions?'
  said: 'password|credential|authenticat|permission denied|access ?denied|unauthori'
the network:
  asked: 'network\w*|packet loss|firewall|connectivity'
  said: '(?<!closed )network|packet|unreachable|no route|firewall|security group|retransmit'
an attack:
  asked: 'attack\w*|ddos|dos|hack\w*|breach\w*|compromis\w+|malicious'
  said: 'compromis|stolen|leaked|root user|to the world|denials'
throttling:
  asked: 'throttl\w+|rate[- ]limit\w*|quotas?'
  said: 'throttl|rate.?limit|too many requests|quota'
timeouts:
  asked: 'time-?outs?|timing out|timed out'
  said: 'timeout|timed out|deadline'
slow queries:
  asked: '(?:which|what) quer\w+|slow quer\w+|index(?:es)?|seq\w* scans?'
  said: 'slow (?:statement|quer)|duration: |\bindex\b|statement timeout'
clocks:
  asked: 'clocks?|ntp|time (?:skew|drift|sync)'
  said: 'clock|skew|not yet valid|in the future'
replication:
  asked: 'replication|replica lag|fail ?over|split brain'
  said: 'replica|failover|read-only|standby|leader'
scheduled jobs:
  asked: 'cron\w*|batch job|backups?|scheduled (?:job|task)'
  said: 'cron|backup|pg_dump|\bjob\b'
ports:
  asked: 'ports?'
  said: '\bport\b|address already in use'
