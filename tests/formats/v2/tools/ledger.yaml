version: 1
type: langchain
import: ledger_of_version_2:look_up
