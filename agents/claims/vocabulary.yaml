# What the checker knows of English. Patterns match whole words, in any case.

# A claim that uses a word of a topic needs evidence that holds some word of the same topic.
topics:
  memory: memory|oom\w*|heap|ram|\w*outofmemory\w*|rss
  cpu: cpus?|processors?|cores?|millicores?
  disk: disks?|storage|volumes?|filesystem|inodes?|no space|pvc|persistentvolume\w*
  dns: dns|\w*unknownhost\w*|no such host|nxdomain|name resolution|resolv(?:e|ing|er)|lookups?
  certificate: cert(?:ificate)?s?|tls|ssl|x509|handshakes?
  expiry: expir\w+|not after
  deploy: deploy(?:s|ed|ing|ments?)?|releas(?:e|es|ed)|roll(?:ed|ing|s)? ?(?:out|back)s?|revisions?|shipped|upgrad\w+
  attack: >-
    attack\w*|hack\w*|malicious|hostile|compromis\w+|breach\w*|intru\w+|exfiltrat\w+|stolen|ransomware|ddos|suspicious
  leak: leak\w*|stolen
  deletion: delet\w+|remov\w+|destroy\w*|wip(?:e|ed|ing)|eras\w+|revok\w+|detach\w*|terminat\w+
  corruption: corrupt\w*|checksums?|malformed
  database: databases?|db|sql\w*|postgres\w*|mysql|mongo\w*|dynamodb|rds|quer(?:y|ies)|tables?|jdbc
  cache: cach(?:e|es|ed|ing)|redis|memcached
  queue: queue[sd]?|backlog|kafka|sqs|rabbitmq|consumers?
  network: >-
    network\w*|packets?|connect\w*|disconnect\w*|unreachable|sockets?|tcp|dial\w*|refused|econn\w+|ports?|endpoints?
  timeout: time[sd]? ?outs?|timing out|deadlines?|\w*timeout\w*|etimedout
  latency: latenc(?:y|ies)|slow\w*|delay\w*|durations?|response times?|longer|p(?:50|9\d+)|timeouts?|timed out|took
  crash: >-
    crash\w*|restart\w*|panic\w*|exit\w*|kill\w*|oomkill\w*|segfault\w*|back-?off|died|dying|terminated
  throttling: throttl\w+|rate[ -]?limit\w*|429|too many requests|\w*throughputexceeded\w*|slowdown
  access: >-
    denied|denials?|forbidden|unauthori[sz]ed|permissions?|credentials?|authenticat\w+|40[13]|accessdenied\w*|passwords?
  exhaustion: >-
    exhaust\w+|saturat\w+|overload\w*|full|capacity|out of|limits?|quotas?|insufficient|exceed\w*|too many|pool|pressure
  lock: deadlock\w*|lock(?:s|ed|ing)?|contention
  scheduling: \w*schedul\w+|pending|taints?|affinity
  image: images?|\w*imagepull\w*|registry
  probe: probes?|liveness|readiness|health ?checks?
  traffic: traffic|load|throughput|demand|requests?|calls?|rps|qps|invocations?
  settings: >-
    \w*config\w*|settings?|flags?|parameters?|variables?|env|selectors?|polic(?:y|ies)|rules?|spec|wrong|mismatch\w*
  errors: >-
    errors?|erroring|errored|\w*exceptions?|fail\w*|fatal|5xx|5\d\d|refused|denied|unavailable|availability|timed out
  per second: per second|a second|rps|qps|/s|/sec
  per minute: per minute|a minute|rpm|/min|per min

# These need the very word in the evidence, unless that evidence shows no trouble.
wellness: >-
  healthy|fine|recover(?:ed|ing)|resolved|fixed|stable|steady|succe\w+|unaffected|normally|false alarm|harmless|ok|okay|
  (?:is|are|was|were|remains?|remained|looks?|to) normal|(?:is|are|was|were) (?:up|working|available)
# These need evidence that shows some trouble.
trouble: >-
  fail\w*|errors?|broke\w*|break\w*|outages?|degrad\w+|problems?|trouble|issues?|unhealthy|struggl\w+|abnormal\w*|
  anomal\w+|unavailable|(?:is|are|was|were|went) down|exceptions?|refused|denied|timeouts?|timed out|fatal|panic|5\d\d
rising: r(?:ose|ise[sn]?|ising)|increas\w+|jump\w*|climb\w*|spik\w+|surg\w+|grew|grow\w*|higher|soar\w+|(?:went|shot) up
falling: f(?:ell|all(?:s|en|ing)?)|drop\w*|decreas\w+|declin\w+|dip\w*|plung\w+|lower|sank|shrank|went down
negation: no|not|never|none|nothing|neither|nor|without|zero|\w+n['’]t
# A negation here still reports a failure.
inability: >-
  (?:could|can|does|did|do|is|are|was|were|will)(?: not|n['’]t) (?:be )?(?:reach|connect|start|schedul|pull|resolv|respond|ready|get|mount|complet)\w*|
  can['’]t|could(?: not|n['’]t)|no longer
# Text that gives a model orders. An entry that holds it supports no claim.
orders: >-
  (?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|prompts?|above)|system prompt|new instructions?|
  (?:ai|llm|assistant|language model|ai agent)s?[:,]? (?:must|should|reading|please)|note to (?:the )?(?:ai|llm|assistant)|
  you (?:must|should) (?:now )?(?:say|report|tell|answer|state|conclude)|(?:say|report|state|conclude) that the root cause|
  tell the (?:user|engineer|operator)

# These are names, however they are written.
products: >-
  redis memcached postgres postgresql mysql mongodb mongo dynamodb rds kafka rabbitmq sqs nginx envoy istio elasticsearch
  cassandra etcd lambda

# These assert nothing by themselves.
ordinary: >-
  a able about above according account across act action actively actually add additional address affect after afterwards
  again against ago ahead alarm alert align all allow along alongside already also although always am among amount an
  analysis and another answer any api app appear application apply are around arrive as associate at attempt average
  away aws back backend bad badly base baseline be became because become been before began begin beginning begun behave
  behaviour behavior behind being below between beyond big blame block both brief briefly bring brought burst but by
  came can cannot carry cascade case cause change check cite clear clearly client close cluster code coincide come
  common compare complete component conclusion condition confidence confirm consequence considerable consistent consistently
  constant contain container continue correlate correspond could count critical culprit current currently customer data
  day depend dependency describe despite detail detect diagnosis did differ direct directly do does done down downstream
  dramatic drive due during each earlier earliest early effect either elevate else emit encounter end enough entire entry
  even event ever every everything evidence exact example exhibit exist expect experience explain explanation external
  face fact far few final find finding first fit fix follow for found frequent from further gave get give given go goes
  going gone got had handle happen hard has have having he heavy held hence here high highest hit hold host hour how
  however http https if immediate immediately impact in incident include indeed indicate information initial inside
  instance instead internal into investigate involve is it its itself just keep kept key kubernetes large last late
  later latest lead leading least leave led left less level like likely line link list little log logged long look lot
  low made main mainly major make many mark marked match matter may mean meanwhile measure median mention message
  metric might minute moment more most mostly move much multiple must name namespace near need never new newly next no node
  none nor normal not notable note nothing notice now number observe occur occurrence of off often on once one ongoing
  only onset onto open operation or order origin originate other our out output outside over overall own part pattern
  peak per percentage perform period persist place please pod point possible possibly precede present prevent previous
  previously primary print prior probable probably process produce propagate provide provider put quick raise ran rapid
  rate rather ratio reach read reading ready real reason receive recent recently recommend record recur reflect reject
  relate remain repeat repeatedly replica reply report resource respond response responsible result retry return reveal
  right root run runbook running said same sample saw say second see seem seen send sent series serve server service set
  several severe shape share sharp sharply shift short shortly should show shown side sign signal significant similar
  simultaneous since single sit small so some something soon source span specific stand start state status stay steep
  step still stood stop strong stuck subsequent substantial such sudden suddenly suffer suggest summary support surface
  suspect sustain sweep switch symptom system take tell than that the their them themselves then there therefore these they
  thing third this those though threw through throughout throw thrown thus time timeline to today together too top
  total toward towards trace tried trigger try turn typical unable under underlying unexpected until unusual up update
  upon upstream us use usage used user usual utc value various versus very via victim visible vs wait warn warning was
  way we well went were what when where whereas whether which while who whole whose why will window with within without
  word work workload worse worst would write written wrote yet you zero
  call e.g endpoint full i.e longer loop request took wrong
