"""The methods of Qiu et al. and Zhong et al., compared with our model on the same labels."""
