"""How good is this classifier, really?"""
