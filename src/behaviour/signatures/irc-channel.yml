id: irc-channel
title: Talks IRC
description: Bots have long taken their orders over IRC.
level: medium
tags: [attack.command-and-control, attack.t1071]
logsource: {category: conversation}
detection:
  selection:
    Service: 'irc'
  condition: selection
