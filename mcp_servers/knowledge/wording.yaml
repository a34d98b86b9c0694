# How log lines word trouble in general. Each list holds regular expressions for lower-case text.

# An error at any level.
grave: ['panic:', out of memory, '(?<!on)outofmemory', 'oom-?kill', segfault, segmentation fault, no space
    left, core dumped, deadlock detected, traceback \(most, unhandled exception, uncaught exception, resource
    limit alarm set, flood.stage]

# An error where a line states no level, and a warning where it states a routine one.
trouble: [error, exception, 'fail(?:ed|ure|ing|s)?\b', fatal, refused, timed out, timeout, unavailable, unreachable,
  denied, unable to, cannot, can't, 'could ?n[o'']t', exhausted, exceeded, rejected, reset by peer, broken
    pipe, throttl, too many, crash, corrupt, no such host, no route to, already in use, 'no \w+ (?:available|upstream)',
  unhealthy, 'circuit.?breaker.{0,40}open', not available, has expired, killed, unauthorized, forbidden]

# A warning at a routine level.
strain: [still waiting for, lock wait, temporary file, too frequently, 'slow (?:query|request|log|consumer)',
  alarm set, '(?:will be|are|is) blocked', flushall, flushdb, full gc, pause full, to-space, gc overhead, watermark,
  is full, 'running (?:low|out)', falling behind, replication lag, 'back-?pressure', shedding, dropping \w,
  'rate.?limited']

# A warning only in a few pasted lines, most of which have such words.
doubtful: ['\bno (?:reply|response|leader|quorum|such|more)', '\bnot (?:healthy|ready|respond|running|found|permitted|allowed)',
  invalid, mismatch, \bstuck\b, \bstall, \bhung\b, \blost\b, giving up, abort, missing, unexpected, conflict, expired, \bdead\b,
  '\bdown\b', \bdied\b, insufficient, illegal, \bbad\b, inconsisten, back-?off]

# Counters, settings and names, which hold words of trouble on a good day too.
harmless: ['\b(?:no|without|\d+) (?:errors?|failures?|failed|exceptions?)\b', '(?:errors|failures|exceptions|timeout|(?<=[
    _\"])(?:failed|rejected)(?==))\w{0,20}\"? ?[=:] ?\"?\d', '(?:error|exception)\w{0,20}\"? ?[=:] ?(?:<?nil|null|none|false|\"\"|0\b)',
  'timeouts? (?:\w+ ){0,2}(?:is|to) \d', '[/_-](?:errors?|timeout|fail)', '(?:error|timeout|fail)[_.-]\w',
  '(?:error|exception)(?:handl|controller|page|filter|mapper|resolver|transl|channel)', '-xx:\S+']

# Text that holds an address which is not the culprit's.
bystanders: ['\b(?:client|remote_addr|referr?er|server|host|request): (?:\"[^\"]*+\"|\S+)', '\b(?:client|(?<!error
    )from client|closed by|rhost=|client_ip=|remote_addr=|ip=) ?\d\S+', handshake error from .*, '\b(?:request|call|message|connection|event|job)s?
    from \S+', '\b(?:caller|client|source|from)=\S+', '\bon \S{1,60}:53\b', '(?<![\d.])[\d.]++:\d++->', '(?<![\w.+/:''-])''?[\w.+-]++''?@''?[\w.-]++',
  '\b(?:to|from|for|e?mail|recipient|user):[\w.+-]++@[\w.-]++', '\b(?:see|refer to|visit|article|report|background on|more info\w*)\b[^:]{0,100}:?
    https?://\S+', '(?<![\w./-])[\w.-]++/(?=[\w./@-]{0,200}\.go\b)\S+']

# A server turned a client away. A group captures the client.
refused_client: ['access denied for user \S{1,100}@''?([\w.:-]++)', '(?:authentication fail|failed password|no
    pg_hba\.conf entry|invalid user).{0,100}?(?:rhost=|from |host \")([\w.-]++)', '\Afatal: password authentication
    failed for user']

# The same refusal, as the client's own driver reports it.
relayed: [exception, operationalerror, \b1045\b, er_access, '\b(?:pq|sql): ', connect]

# Single words that keep a line from being grouped with routine ones.
bad_words: [err, error, fatal, crit, critical, severe, panic, warn, warning, fail, failed, failure, exception,
  refused, denied, timeout, timed, unavailable, cannot, unable, unreachable, exhausted, exceeded, rejected,
  corrupt, corrupted, crash, crashed, killed, unhealthy, unauthorized, forbidden, segfault, deadlock, broken,
  throttled, expired]

# Somebody or something altered the program, in a line that is logged only now and then.
altered:
- '\b(?:config\w*|settings?|options?|flags?|features?|toggles?|param\w*|propert\w+|polic\w+|rules?|routes?|keys?|secrets?|cert\w*|credentials?|schemas?|tables?|limits?|modes?|levels?|templates?|models?)\b.{0,80}?\b(?:changed|updated|(?:re)?loaded|refreshed|applied|set to|enabled|disabled|rotated|switched|activated|now\b)'
- '\b(?:chang|updat|(?:re)?load|refresh|appl[iy]|enabl|disabl|rotat|switch|activat)(?:ed|ing)\b.{0,40}?\b(?:config\w*|settings?|options?|flags?|features?|param\w*|polic\w+|rules?|routes?|keys?|secrets?|cert\w*|credentials?|schemas?|limits?|modes?)\b(?!=)'
- '\b(?:updated|modified|wrote|rewrote|replaced) /\S|\b(?:added|removed|deleted|revoked)\b(?! \d+ keys).{0,30}\b(?:rules?|records?|routes?|polic\w+|grants?|keys?)\b'
- '\breloaded [a-z]|\bappl(?:ied|ying) (?![\w.]+=)[\w/]|\bpublished\b.{0,40}(?: /|\w\.(?:txt|json|csv|ya?ml|conf|dat|db)\b)|\bchanged: \['
- '\bmigrat(?:ing|ed)\b|\b(?:running|ran|appl[iy]\w*|starting)\b.{0,30}\bmigration|\bmigration\b.{0,60}\b(?:applied|complete\w*|done|start\w*)\b'
- '\b(?:deploy(?:ed|ing)|roll(?:ed|ing) (?:out|back)|upgrad(?:ed|ing)|switch(?:ed|ing) to)\b'
- '\b(?:release|config\w*)\b.{0,30}\b(?:started|reload)\b|\bwrote (?:a )?new\b'
- '\bold\W.{0,80}\bnew\W'

# It took on work that it does not usually do.
undertaken:
- '\b(?:tasks?|jobs?|batch|backfill|backup|rebuild|re-?index\w*|import|export|sync|snapshot|purge|clean-?up|campaign|report|maintenance|compaction)\b.{0,40}?\b(?:start(?:ed|ing)?|accepted|beg[ia]n\w*|triggered|requested)\b'
- '\b(?:start(?:ed|ing)|running|beginning|triggered)\b.{0,60}?\b(?:task|job|batch|backfill|backup|rebuild|re-?index\w*|import|export|sync|snapshot|purge|clean-?up|campaign|report|maintenance|compaction)\b'
- '\block (?:acquired|taken|held)|\b(?:acquired|holding|took|taking)\b.{0,60}lock'
- '\bflush_?all\b|\b(?:purg|delet|truncat|flush)(?:ed|ing) all\b'

# A job's run is over, or goes on.
finished: ['\b(?:done|complete\w*|finish\w*|committed|written|applied|deployed|rolled out|succe\w+|exit\w*|fail\w*|error|abort\w*|cancel\w*|ok|ended)\b']
under_way:
- '\b(?:start\w*|beg[iu]n|acquired)\b'
- '\b(?:runn|apply|build|copy|check|load|read|writ|render|open|dump|export|import|process|comput|scan|warm|migrat|sync|index)ing\b'
progress: ['\b\d+ ?(?:/|of) ?\d+\b(?![/.:])', '\d ?%']

# Kinds of change, each with the errors that it brings about when it goes wrong.
brings_about:
  schema:
    change: 'migrat|schema|\balter table|flyway|liquibase|alembic'
    error: '\bcolumn\b|\brelation\b|\btable\b.{0,80}exist|schema|\block'
  DNS:
    change: '\bdns|\bzone\b|/etc/hosts|resolv\.conf'
    error: 'unresolved|refused|unreachable'
  firewall:
    change: 'firewall|\bnft|iptables|\bufw\b|security.group|network.?polic'
    error: 'timeout|unreachable|refused|reset'
  certificate:
    change: '\bcert|\btls\b|\bssl\b|\bca.bundle|trust.?store'
    error: '\btls\b|certificate'
  data:
    change: '\bpublished\b|\bwrote (?:a )?new\b'
    error: 'crash loop'
  credentials:
    change: 'password|secret|credential|signing.key|api.key|rotat|\bgrants?\b|\bacl\b'
    error: 'denied|password|authenticat|unauthori[sz]ed|\b40[13]\b'

# Work is waiting for a worker.
backlog: ['backlog|\bqueue|pending|awaiting|still (?:has no|not)|not (?:yet|ready)|overdue|\bstale\b']

# An error that a wrong clock gives.
untimely: ['expired|not yet valid|not valid (?:yet|before|until)|before issued|in the future|skew|\bnbf\b|\biat\b|\b(?:401|403|410)\b']

unchanged: ['\bunchanged\b|\bno changes\b|nothing to\b|up.to.date|\bnot due\b|\b0 changed|changed=0']

# Programs whose every line tells of a change.
change_tools: ['^(?:deploy\w*|releases?|rollouts?|ansible\w*|terraform|puppet\w*|helm|argo-?cd|flyway|liquibase)$']

# What a release or a job can do to others: any new one, one unlike its earlier runs, and one that runs long.
exhausted: ['out of (?:memory|connections)|no space|disk is full|quota|waiting for a lock|running script|too many requests|rate limit exceeded|\b429\b']
spoilt: ['\bpaused|read.only|no such file']
held_up: ['\block|\bpool|too many (?:connections|clients)|connection slots']

# The status in the line is that of a call that its writer made.
was_answered: ['failed with (?:http )?status', 'status code \d{3}', 'http error \d{3}', '\d{3} (?:server|client) error', '(?:server|client) error .\d{3}',
  '(?:unexpected|bad|non-2\w\w) (?:http )?(?:status|response)', '(?:server|upstream|backend|remote) (?:responded|returned|answered)',
  'returned an error: .\d{3}', 'response status']

# Words that a change and an error share by chance, by their first four letters.
commonplace: [abou, acce, acti, afte, appl, befo, call, chan, clie, comp, conf, coun, curr, data, debu, deta, disa, done, enab, erro, even, exce,
  fail, fals, fata, feat, file, fini, flag, from, func, have, host, http, info, inte, inva, into, leve, line, load, loca, main, mess, meth, name, none,
  null, opti, pack, path, post, proc, pyth, rece, relo, requ, resp, retu, serv, sett, seve, site, stac, star, stat, succ, task, that, this, trac, true, type,
  upda, user, valu, vers, warn, when, whil, will, with]
