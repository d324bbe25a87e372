find_library(SQLITECPP SQLiteCpp REQUIRED)
blastcell_library(store LINK bc_base ${SQLITECPP} PKG sqlite3)
