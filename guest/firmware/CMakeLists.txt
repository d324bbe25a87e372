blastcell_data(fwlab firmware/fwlab)
