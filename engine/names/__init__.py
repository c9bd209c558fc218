"""Real names: finding them, their list, replacing them, and the gate that lets none out."""
