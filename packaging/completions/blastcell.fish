function __blastcell_complete
    set -l begun (commandline -ct)
    blastcell complete -- (commandline -opc)[2..] "$begun" 2>/dev/null
end
complete -c blastcell -a '(__blastcell_complete)'
