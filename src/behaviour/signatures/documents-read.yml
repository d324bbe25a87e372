id: documents-read
title: Reads many of the user's documents
description: Other rules start from this one.
level: hidden
logsource: {category: file_access}
threshold: {distinct: TargetFilename, count: 5}
detection:
  selection:
    TargetFilename: '/home/*/Documents/*'
  condition: selection
