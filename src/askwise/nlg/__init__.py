"""Acts to text, by the semantically conditioned LSTM of Wen et al. (2015). The templates are in english/speaking."""
