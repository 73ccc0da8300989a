"""`complexity`: is this class too rich for these rows?"""
