"""finetti"""
