"""The writers of exports and reports. Each streams, and a heavy library is loaded only when it is used."""
