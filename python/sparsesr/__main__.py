from _sparsesr_command import script

script()
