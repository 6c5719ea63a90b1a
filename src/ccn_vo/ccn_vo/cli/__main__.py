from ccn_vo.cli import main

main()
