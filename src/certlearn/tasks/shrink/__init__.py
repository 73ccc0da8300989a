"""`shrink`: a smaller model from a certificate's front."""
