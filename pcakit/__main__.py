from pcakit.app.cli import main

main()
