"""Does this call fail, what is this function given, and which values may this argument take?"""
