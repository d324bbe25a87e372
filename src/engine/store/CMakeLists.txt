find_library(SQLITECPP SQLiteCpp REQUIRED)
blastcell_library(store HOT LINK bc_codec ${SQLITECPP} PKG sqlite3)
