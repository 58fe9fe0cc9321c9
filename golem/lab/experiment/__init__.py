"""The experiment: does a line of mortal Golems that inherit beat one that lives for ever?"""
