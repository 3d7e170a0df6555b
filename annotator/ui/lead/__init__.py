"""What a lead does: oversight, bulk acceptance and double coding."""
