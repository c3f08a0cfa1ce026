"""Short forms that people type for ordinary words. Only patterns and models see the long form: values stay as typed."""

_FORMS = """
    abt=about addr=address addrs=addresses b4=before b64=base64 bc=because bkp=backup bkup=backup brnch=branch
    btwn=between chg=change chgd=changed chgs=changes chng=change chngs=changes cld=could cmpr=compare cnt=count
    cntr=container col=column cols=columns contribs=contributors coz=because cpy=copy ctr=container ctrs=containers
    cur=current curr=current cuz=because decomp=decompress defd=defined defn=definition del=delete dflt=default
    dls=downloads dlt=delete em=them 'em=them excl=excluding ext=extension exts=extensions fldr=folder fldrs=folders
    fn=function fname=filename fnames=filenames frm=from func=function gen=generate grp=group grps=groups
    hist=history iface=interface ifaces=interfaces img=image imgs=images incl=including inst=install instl=install
    ln=line lns=lines lvl=level lvls=levels modded=modified msg=message msgs=messages nbr=number num=number
    nums=numbers ovr=overwrite pct=percent perm=permission pkg=package pkgs=packages ppl=people prev=previous
    prj=project proc=process procs=processes proj=project pw=password recv=receive ren=rename repl=replace
    resp=response rmv=remove rnm=rename shd=should shld=should smth=something sth=something svc=service
    svcs=services sys=system tdy=today teh=the thru=through tmrw=tomorrow tz=timezone uninst=uninstall ur=your
    util=usage ver=version w=with w/=with w/o=without wht=what wk=week wks=weeks wld=would wut=what yday=yesterday
    yest=yesterday
"""
SHORT_FORMS = {short: long for short, _, long in (form.partition("=") for form in _FORMS.split())}
